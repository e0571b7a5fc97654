//! What we keep between runs. Each file is private to the user, has a format version, and is replaced in one step.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use sha2::{Digest, Sha256};

const HOME: &str = "STANDARD_TOOL_HOME";
const VERSION: u64 = 1;

#[derive(Clone, Copy)]
pub(crate) enum Folder {
    Lists,
    Tokens,
    Backups,
}

impl Folder {
    pub(crate) fn path(self) -> io::Result<PathBuf> {
        let name = match self {
            Self::Lists => "lists",
            Self::Tokens => "tokens",
            Self::Backups => "backups",
        };
        if let Some(home) = env::var_os(HOME).filter(|home| !home.is_empty()) {
            return Ok(PathBuf::from(home).join(name));
        }
        let no_home = |_| io::Error::other(format!("there is no home folder; set {HOME}"));
        let platform = etcetera::choose_base_strategy().map_err(no_home)?;
        let base = if matches!(self, Self::Lists) {
            platform.cache_dir()
        } else {
            platform.data_dir()
        };
        Ok(base.join("standard-tool").join(name))
    }

    /// The file for a key, whose name gives nothing of the key away.
    pub(crate) fn file(self, key: &str) -> io::Result<PathBuf> {
        Ok(self.path()?.join(digest(key) + ".json"))
    }
}

pub(crate) fn digest(text: &str) -> String {
    format!("{:x}", Sha256::digest(text))
}

#[derive(Deserialize, Serialize)]
struct Versioned<T> {
    version: u64,
    content: T,
}

/// A file's content, if it is there. An error quotes none of it.
pub(crate) fn read<T: DeserializeOwned>(file: &Path) -> io::Result<Option<T>> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    let bytes = match fs::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        bytes => bytes?,
    };
    let damaged = |_| io::Error::new(io::ErrorKind::InvalidData, "it is damaged; delete it");
    let Head { version } = serde_json::from_slice(&bytes).map_err(damaged)?;
    if version > VERSION {
        return Err(io::Error::new(
            io::ErrorKind::Unsupported,
            format!("a later standard-tool wrote it (format {version}); upgrade this one"),
        ));
    }
    Ok(Some(
        serde_json::from_slice::<Versioned<T>>(&bytes)
            .map_err(damaged)?
            .content,
    ))
}

pub(crate) fn write(file: &Path, content: &impl Serialize) -> io::Result<()> {
    create_folder_of(file)?;
    replace(
        file,
        &serde_json::to_vec(&Versioned {
            version: VERSION,
            content,
        })?,
        None,
    )
}

pub(crate) fn create_folder_of(file: &Path) -> io::Result<()> {
    let mut folder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(file.parent().unwrap_or(file))
}

/// A crash leaves the old bytes or the new. Unless they take the place of a file `like` this one, only
/// the user can read them.
pub(crate) fn replace(file: &Path, bytes: &[u8], like: Option<&fs::Metadata>) -> io::Result<()> {
    let mut new = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    new.write_all(bytes)?;
    if let Some(like) = like {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away, and only then is the owner likely to differ.
            _ = fchown(new.as_file(), Some(like.uid()), Some(like.gid()));
        }
        new.as_file().set_permissions(like.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(file).map(drop).map_err(|error| error.error)
}
