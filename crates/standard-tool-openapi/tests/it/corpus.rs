//! Third-party documents, from the `openapi` and `openapi-other` folders of `$STANDARD_TOOL_CORPUS`.

use std::{env, fs, path::PathBuf};

use serde_json::{Value, json};
use standard_tool::{Context, RawSchema};
use standard_tool_openapi::OpenApi;

use crate::support::*;

fn folder(name: &str) -> PathBuf {
    let Some(corpus) = env::var_os("STANDARD_TOOL_CORPUS") else {
        panic!("STANDARD_TOOL_CORPUS is not set");
    };
    PathBuf::from(corpus).join(name)
}

/// How many operations a document has. None may be skipped, and each schema must compile.
fn count_operations(document: PathBuf) -> usize {
    let tools = tools(OpenApi::from_file(document).unwrap().check_output(true));
    for tool in tools.iter() {
        for schema in [tool.input_json_schema(), tool.output_json_schema()]
            .into_iter()
            .flat_map(Result::unwrap)
        {
            RawSchema::new(schema).unwrap_or_else(|error| panic!("{}: {error}", tool.name()));
        }
    }
    tools.len()
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn every_operation_imports_with_schemas_that_compile() {
    let files = fs::read_dir(folder("openapi")).unwrap();
    let counts = files.map(|file| count_operations(file.unwrap().path()));
    assert_eq!(counts.sum::<usize>(), 851);
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn so_does_every_operation_of_the_other_published_forms() {
    let names = [
        "slack.json",
        "digitalocean/openapi.yaml",
        "kubernetes-core.json",
    ];
    let counts = names.map(|name| count_operations(folder("openapi-other").join(name)));
    assert_eq!(counts, [174, 16, 245]);
}

/// What each operation must send, after its path's fixed part. Lists are sorted, since pairs may come in any order.
#[rustfmt::skip]
const STYLES: &[(&str, &str)] = &[
    ("cookies_standard", "array=a array=b k=1 l=2 primitive=p"),
    ("cookies_form_nonExploded", "array=a,b object=k,1,l,2 primitive=p"),
    ("cookies_form_exploded", "array=a array=b k=1 l=2 primitive=p"),
    ("headers_standard", "array:a,b object:k,1,l,2 primitive:p"),
    ("headers_simple_nonExploded", "array:a,b object:k,1,l,2 primitive:p"),
    ("headers_simple_exploded", "array:a,b object:k=1,l=2 primitive:p"),
    ("paths_standard", "/anything/path/p/a,b/k,1,l,2"),
    ("paths_matrix_nonExploded", "/anything/path/matrix/;primitive=p/;array=a,b/;object=k,1,l,2"),
    ("paths_matrix_exploded", "/anything/path/matrix/;primitive=p/;array=a;array=b/;k=1;l=2"),
    ("paths_label_nonExploded", "/anything/path/label/.p/.a,b/.k,1,l,2"),
    ("paths_label_exploded", "/anything/path/label/.p/.a.b/.k=1.l=2"),
    ("paths_simple_nonExploded", "/anything/path/simple/p/a,b/k,1,l,2"),
    ("paths_simple_exploded", "/anything/path/simple/p/a,b/k=1,l=2"),
    ("query_standard", "array=a array=b k=1 l=2 primitive=p"),
    ("query_form_nonExploded", "array=a,b object=k,1,l,2 primitive=p"),
    ("query_form_exploded", "array=a array=b k=1 l=2 primitive=p"),
    ("query_spaceDelimited_nonExploded", "array=a%20b object=k%201%20l%202"),
    ("query_pipeDelimited_nonExploded", "array=a%7Cb object=k%7C1%7Cl%7C2"),
    ("query_deepObject_nonExploded", "object%5Bk%5D=1 object%5Bl%5D=2"),
    ("formData_standard", r#"array|||a array|||b object||application/json|{"k":"1","l":"2"} primitive|||p"#),
    ("formData_form_nonExploded", "array|||a,b object|||k,1,l,2 primitive|||p"),
    ("form_data_form_exploded", "array|||a array|||b k|||1 l|||2 primitive|||p"),
    ("formData_spaceDelimited_nonExploded", "array|||a b object|||k 1 l 2"),
    ("form_data_pipeDelimited_nonExploded", "array|||a|b object|||k|1|l|2"),
    ("form_data_deepObject_exploded", "array[0]|||a array[1]|||b object[k]|||1 object[l]|||2 primitive|||p"),
];

#[tokio::test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
async fn every_parameter_style_reaches_the_server() {
    let folder = folder("openapi");
    let server = Server::start().await;
    let tools = server.tools(
        OpenApi::from_text(&fs::read_to_string(folder.join("parameter-styles.json")).unwrap())
            .unwrap(),
    );
    assert_eq!(tools.len(), STYLES.len());

    let values = json!({"primitive": "p", "array": ["a", "b"], "object": {"k": "1", "l": "2"}});
    for &(name, expected) in STYLES {
        let schema = tools
            .find(name)
            .unwrap()
            .input_json_schema()
            .unwrap()
            .unwrap();
        let fields = keys(&schema["properties"]);
        let arguments: Value = fields
            .iter()
            .map(|field| (*field, values[field].clone()))
            .collect();
        tools
            .execute(name, arguments.into(), Context::new())
            .await
            .unwrap();

        let [seen] = server.take().try_into().unwrap();
        let mut sent: Vec<String> = match name.split('_').next().unwrap() {
            "cookies" => seen.header("cookie").split("; ").map(Into::into).collect(),
            "headers" => fields
                .iter()
                .map(|field| format!("{field}:{}", seen.header(field)))
                .collect(),
            "paths" => vec![seen.target],
            "query" => seen
                .target
                .split(['?', '&'])
                .skip(1)
                .map(Into::into)
                .collect(),
            _ => seen.parts().await,
        };
        sent.sort();
        assert_eq!(sent.join(" "), expected, "{name}");
    }
}
