//! What Fitout's memory is measured against: Tauri showing an empty page.

use tauri::http::Response;
use tauri::{WebviewUrl, WebviewWindowBuilder};

fn main() -> tauri::Result<()> {
    let page = || Response::builder().header("Content-Type", "text/html").body(&b"<!doctype html><p>Empty</p>"[..]);
    tauri::Builder::default()
        .register_uri_scheme_protocol("empty", move |_, _| page().unwrap_or_default())
        .setup(|app| {
            let url = WebviewUrl::CustomProtocol("empty://localhost".parse()?);
            WebviewWindowBuilder::new(app, "empty", url).title("Empty").inner_size(1180.0, 760.0).build()?;
            Ok(())
        })
        .run(tauri::generate_context!())
}
