//! The file that keeps an entry's lists for the next run. Without it a gateway is only slower, so nothing here fails.

use std::{fs, io, path::Path, sync::Arc, time::Duration};

use serde_json::value::RawValue;
use standard_tool_mcp::__private::Cache;

use crate::store::{self, Folder};

/// Each edit of an entry leaves a file behind.
const UNUSED_LIFETIME: Duration = Duration::from_secs(30 * 24 * 3600);

pub(super) fn open(entry_digest: &str) -> Option<Cache> {
    let file = Folder::Lists.file(entry_digest).ok()?;
    let saved = match store::read::<Box<RawValue>>(&file) {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => return None,
        saved => saved.ok().flatten().map(|json| json.get().to_owned()),
    };
    _ = fs::File::open(&file).and_then(|file| file.set_modified(std::time::SystemTime::now()));
    let save = move |text| {
        if let Ok(json) = RawValue::from_string(text) {
            _ = store::write(&file, &json);
            _ = file.parent().map(remove_unused);
        }
    };
    Some(Cache {
        saved,
        save: Arc::new(save),
    })
}

fn remove_unused(folder: &Path) -> io::Result<()> {
    for file in fs::read_dir(folder)?.flatten() {
        if file
            .metadata()?
            .modified()?
            .elapsed()
            .is_ok_and(|age| age > UNUSED_LIFETIME)
        {
            fs::remove_file(file.path())?;
        }
    }
    Ok(())
}
