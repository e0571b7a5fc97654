//! `bindgen MODULE DIR`: the one step of wasm-bindgen-cli that we need, without its test server.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, module, folder] = &arguments[..] else {
        return Err("usage: bindgen MODULE DIR".into());
    };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(module).nodejs(true)?.generate(folder)?)
}
