//! `ToolSet::search`.

use std::path::Path;

use serde_json::{Value, json};
use standard_tool::{Definition, RawSchema, Tool, ToolSet};

pub(crate) fn echo(definition: Definition) -> Tool {
    Tool::from_definition(definition, |input, _| async {
        Ok(standard_tool::Output::new(input))
    })
}

fn described(tools: &[(&str, &str)]) -> ToolSet {
    ToolSet::from_tools(
        tools
            .iter()
            .map(|(name, text)| echo(Definition::new(*name, *text))),
    )
    .unwrap()
}

fn found<'a>(tools: &'a ToolSet, query: &str) -> Vec<&'a str> {
    tools.search(query, 5).into_iter().map(Tool::name).collect()
}

#[test]
fn a_word_is_found_however_it_is_written() {
    let tools = described(&[
        ("parseHTMLPage", ""),
        ("shorten", "Shortens URLs."),
        ("sum", "Adds numbers."),
        ("github_star", "Stars repositories."),
        ("video", "Plays from YouTube."),
        ("menu", "Das Café in der Hauptstraße."),
        ("weather_zh", "查询城市的天气预报"),
        ("mail_ja", "メールを送信します"),
        ("mail_ko", "이메일을 보냅니다"),
        ("weather_ru", "Прогноз погоды"),
        ("mixed", "获取Kubernetes集群"),
    ]);
    for (query, name) in [
        ("parsing", "parseHTMLPage"),
        ("adding", "sum"),
        ("html", "parseHTMLPage"),
        ("ＵＲＬ", "shorten"),
        ("GitHub", "github_star"),
        ("repo", "github_star"),
        ("youtube", "video"),
        ("cafe", "menu"),
        ("CAFE\u{301}", "menu"),
        ("hauptstrasse", "menu"),
        ("北京明天的天气", "weather_zh"),
        ("ﾒｰﾙ", "mail_ja"),
        ("이메일", "mail_ko"),
        ("ПРОГНОЗ", "weather_ru"),
        ("kubernetes", "mixed"),
    ] {
        assert_eq!(found(&tools, query).first(), Some(&name), "{query}");
    }
}

#[test]
fn arguments_are_read_at_any_depth() {
    let schema = json!({
        "properties": {"trip": {"$ref": "#/$defs/Trip"}},
        "$defs": {"Trip": {"properties": {
            "seatClass": {"description": "The cabin.", "enum": ["economy"]},
            "kind": {"const": "return"},
        }}},
    });
    let book = Definition::new("book", "").with_input_schema(RawSchema::new(schema).unwrap());
    let tools = ToolSet::from_tools([echo(book.with_title("Flights"))]).unwrap();
    for query in ["seat", "cabin", "economy", "return", "flight"] {
        assert_eq!(found(&tools, query), ["book"], "{query}");
    }
    assert!(found(&tools, "properties enum").is_empty());
}

#[test]
fn an_exact_name_is_first_and_ties_keep_their_order() {
    let tools = described(&[
        ("issue_getter", "Get issue, get issue, get issue."),
        ("getIssue", ""),
        ("get_issue", ""),
        ("it", ""),
        ("zz", "Twin."),
        ("aa", "Twin."),
        ("mm", "Twin."),
    ]);
    assert_eq!(
        found(&tools, " get_issue\n"),
        ["get_issue", "getIssue", "issue_getter"]
    );
    assert_eq!(found(&tools, "it"), ["it"]);
    assert_eq!(found(&tools, "twin"), ["zz", "aa", "mm"]);
    for limit in [0, 1, 2, usize::MAX] {
        let names: Vec<_> = tools
            .search("twin", limit)
            .into_iter()
            .map(Tool::name)
            .collect();
        assert_eq!(names, ["zz", "aa", "mm"][..limit.min(3)]);
    }
}

#[test]
fn the_verb_that_was_asked_for_beats_its_synonym_which_beats_another() {
    let tools = described(&[
        ("list_user", ""),
        ("erase_user", ""),
        ("delete_user", ""),
        ("delete_file", ""),
        ("delete_team", ""),
    ]);
    assert_eq!(
        found(&tools, "delete a user")[..2],
        ["delete_user", "erase_user"]
    );
}

#[test]
fn a_query_that_matches_nothing_gives_nothing() {
    let tools = described(&[("delete", "Removes all of the files, or none."), ("_", "")]);
    for query in ["", " ", "?!", "of the", "weather", "nonesuch", "erase"] {
        assert!(found(&tools, query).is_empty(), "{query}");
    }
    assert!(found(&ToolSet::new(), "files").is_empty());
}

#[test]
fn only_the_start_of_a_long_query_is_read() {
    let tools = described(&[("a", "Files.")]);
    assert_eq!(found(&tools, &("é ".repeat(2_045) + "files")), ["a"]);
    assert!(found(&tools, &("é ".repeat(2_048) + "files")).is_empty());
}

#[test]
fn a_tool_that_is_added_after_a_search_is_found_in_that_set_alone() {
    let mut tools = described(&[("a", "Files.")]);
    assert_eq!(found(&tools, "files"), ["a"]);
    let before = tools.clone();
    tools.push(echo(Definition::new("b", "Files."))).unwrap();
    assert_eq!(found(&tools, "files"), ["a", "b"]);
    assert_eq!(found(&before, "files"), ["a"]);
}

#[test]
fn any_text_finds_the_tool_that_it_names() {
    let letters: Vec<char> = "aZs9_ .'İßſéΣ\u{301}\u{200d}天ーｶก้ﷺ🚀".chars().collect();
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..500 {
        let text: String = (0..random.usize(..12))
            .map(|_| letters[random.usize(..letters.len())])
            .collect();
        let name = text.trim();
        let tools = described(&[("other", &text), (name, &text)]);
        assert_eq!(found(&tools, &text)[0], name);
        let searchable = tools.searchable_except(|_| false);
        assert_eq!(searchable.len(), 2);
    }
}

#[test]
#[ignore = "needs third-party data in STANDARD_TOOL_CORPUS"]
fn real_queries_find_their_tools() {
    let corpus = std::env::var_os("STANDARD_TOOL_CORPUS").unwrap();
    for (set, least) in [("toole", 0.55), ("bfcl-live", 0.83)] {
        let read = |file| -> Value {
            let path = Path::new(&corpus).join("retrieval").join(set).join(file);
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
        };
        let text = |value: &Value| value.as_str().unwrap().to_owned();
        let mut tools = ToolSet::new();
        for tool in read("tools.json")["tools"].as_array().unwrap() {
            let schema = RawSchema::new(tool["inputSchema"].clone()).unwrap();
            let definition = Definition::new(text(&tool["name"]), text(&tool["description"]));
            tools
                .push(echo(definition.with_input_schema(schema)))
                .unwrap();
        }
        let queries = read("queries-dev.json");
        let queries = queries.as_array().unwrap();
        // The first relevant hit alone counts, which is nDCG where a query has one tool.
        let gain = |query: &Value| {
            let relevant = query["relevant"].as_array().unwrap();
            let hits = found(&tools, &text(&query["query"]));
            let rank = hits.iter().position(|name| relevant.contains(&json!(name)));
            rank.map_or(0.0, |rank| 1.0 / (rank as f64 + 2.0).log2())
        };
        let score = queries.iter().map(gain).sum::<f64>() / queries.len() as f64;
        assert!(score >= least, "{set}: {score}");
    }
}
