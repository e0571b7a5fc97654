//! An axum service describes itself with utoipa, and that description makes its endpoints into tools.
//!
//! ```sh
//! cargo run -p standard-tool-openapi --example axum_service
//! ```

use std::{
    future::IntoFuture,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use standard_tool::{BoxError, Context};
use standard_tool_openapi::OpenApi;
use tokio::net::TcpListener;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::{router::OpenApiRouter, routes};

#[derive(Clone, Deserialize, Serialize, ToSchema)]
struct Note {
    #[serde(default)]
    #[schema(read_only)]
    id: usize,
    /// What to remember.
    #[schema(min_length = 1)]
    text: String,
    /// Words to find the note by.
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Deserialize, IntoParams)]
struct Search {
    /// Only the notes with this tag.
    tag: Option<String>,
}

#[derive(Clone, Default)]
struct Notes(Arc<Mutex<Vec<Note>>>);

impl Notes {
    fn lock(&self) -> MutexGuard<'_, Vec<Note>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Save a note.
#[utoipa::path(post, path = "/notes", responses((status = CREATED, body = Note)))]
async fn add_note(
    State(notes): State<Notes>,
    Json(mut note): Json<Note>,
) -> (StatusCode, Json<Note>) {
    let mut notes = notes.lock();
    note.id = notes.len() + 1;
    notes.push(note.clone());
    (StatusCode::CREATED, Json(note))
}

/// List the notes, oldest first.
#[utoipa::path(get, path = "/notes", params(Search), responses((status = OK, body = Vec<Note>)))]
async fn list_notes(State(notes): State<Notes>, Query(search): Query<Search>) -> Json<Vec<Note>> {
    let wanted = |note: &&Note| {
        search
            .tag
            .as_ref()
            .is_none_or(|tag| note.tags.contains(tag))
    };
    Json(notes.lock().iter().filter(wanted).cloned().collect())
}

/// Read one note.
#[utoipa::path(get, path = "/notes/{id}", responses((status = OK, body = Note), (status = NOT_FOUND)))]
async fn get_note(
    State(notes): State<Notes>,
    Path(id): Path<usize>,
) -> Result<Json<Note>, (StatusCode, String)> {
    let note = notes.lock().iter().find(|note| note.id == id).cloned();
    note.map(Json)
        .ok_or_else(|| (StatusCode::NOT_FOUND, format!("there is no note {id}")))
}

#[tokio::main]
async fn main() -> Result<(), BoxError> {
    let (router, document) = OpenApiRouter::new()
        .routes(routes!(add_note, list_notes))
        .routes(routes!(get_note))
        .with_state(Notes::default())
        .split_for_parts();
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let base_url = format!("http://{}", listener.local_addr()?);
    tokio::spawn(axum::serve(listener, router).into_future());

    let tools = OpenApi::from_value(serde_json::to_value(document)?)?
        .base_url(base_url)
        .import()?
        .into_tools();

    for (name, arguments) in [
        (
            "add_note",
            json!({"text": "Water the fern", "tags": ["home"]}),
        ),
        ("add_note", json!({"text": ""})),
        ("list_notes", json!({"tag": "home"})),
        ("get_note", json!({"id": 2})),
    ] {
        println!("{name} {arguments}");
        match tools.execute(name, arguments.into(), Context::new()).await {
            Ok(output) => println!("  {}", output.json()),
            Err(error) => println!("  {error}"),
        }
    }
    Ok(())
}
