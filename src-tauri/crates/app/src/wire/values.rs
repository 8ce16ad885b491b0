//! Commands on the values being edited.

use crate::values::{AddOn, Check, Choice, Edit, Edited, Editing, Field, Filling, SavedDraft};

commands! { app;
    add_ons(context: String) -> Vec<AddOn> = app.add_ons(&context);
    value_fields(chart: u32) -> Vec<Field> = app.value_fields(chart)?;
    editable_values(context: String, namespace: String, name: String) -> String =
        app.editable_values(&context, &namespace, &name).await?;
    starting_values(editing: Editing) -> String = app.starting_values(&editing)?;
    check_values(editing: Editing) -> Check = app.check_values(&editing)?;
    edit_values(editing: Editing, edit: Edit) -> Edited = app.edit_values(editing, &edit)?;
    state_choices(context: String, query: String, key: String) -> Option<Vec<Choice>> =
        app.state_choices(&context, &query, &key)?;
    recipe(editing: Editing) -> Option<Filling> = app.recipe(&editing)?;
    fill_recipe(editing: Editing) -> Edited = app.fill_recipe(editing)?;
    choose_in_recipe(editing: Editing, slot: usize, address: Option<String>) -> Edited =
        app.choose_in_recipe(editing, slot, address.as_deref())?;
    saved_drafts() -> Vec<SavedDraft> = app.saved_drafts()?;
    save_draft(draft: SavedDraft) -> () = app.save_draft(draft)?;
    discard_draft(id: String) -> () = app.discard_draft(&id)?;
}
