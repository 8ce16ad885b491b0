//! Commands on the values being edited.

commands! { app;
    check_values(values: String) -> () = app.check_values(&values)?;
}
