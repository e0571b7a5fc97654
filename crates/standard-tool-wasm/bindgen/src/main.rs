//! `bindgen MODULE DIR`: the one step of wasm-bindgen-cli that we need, without its test server.
//! It writes `glue.js` and `glue_bg.wasm`.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().collect();
    let [_, module, folder] = &arguments[..] else {
        return Err("usage: bindgen MODULE DIR".into());
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name("glue")
        .web(true)?
        .omit_default_module_path(true)
        .reset_state_function(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
