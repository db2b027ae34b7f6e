//! State files that many processes can share.
//!
//! A file is reached only through its [`Locked`] handle, is replaced in one step so that a kill
//! never tears it, and is JSON that carries the [version](Versioned) of its format.

mod error;
mod lock;
mod log;

use std::fs;
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use error::StoreError;
use error::io_error;
pub use lock::Locked;
use lock::folder_of;
pub use log::Log;

const MAX_BYTES: u64 = 16 << 20;

/// A format that is stored as a JSON object, beside a `version` key.
pub trait Versioned: Serialize + DeserializeOwned {
    /// The version that is written. Every earlier one must still deserialize.
    const VERSION: u64;
    /// Whether later versions only add keys, which this type keeps when it writes.
    const KEEPS_LATER_KEYS: bool = false;
}

#[derive(Serialize)]
struct Stamped<'a, T> {
    version: u64,
    #[serde(flatten)]
    content: &'a T,
}

/// What a file held.
#[derive(Debug, PartialEq, Eq)]
pub enum Stored<T> {
    /// There is no file.
    Missing,
    /// The file is not in this format, for the reason given.
    Damaged(String),
    /// Its content.
    Found(T),
}

impl Locked {
    /// Reads the file.
    pub fn read<T: Versioned>(&self) -> Result<Stored<T>, StoreError> {
        let mut bytes = Vec::new();
        let file = fs::File::open(self.path());
        match file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_BYTES => {
                return Err(StoreError::TooLarge(self.path().to_owned()));
            }
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Stored::Missing),
            Err(error) => return Err(io_error(self.path())(error)),
        }
        let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
        let mut fields: serde_json::Map<String, Value> = match serde_json::from_str(&text) {
            Ok(fields) => fields,
            Err(error) => return Ok(Stored::Damaged(error.to_string())),
        };
        let version = fields.remove("version").and_then(|version| version.as_u64());
        if version > Some(T::VERSION) && !T::KEEPS_LATER_KEYS {
            return Err(StoreError::TooNew(self.path().to_owned()));
        }
        Ok(serde_json::from_value(fields.into())
            .map_or_else(|error| Stored::Damaged(error.to_string()), Stored::Found))
    }

    /// Replaces the file.
    pub fn write<T: Versioned>(&self, content: &T) -> Result<(), StoreError> {
        let replace = || -> io::Result<()> {
            let mut bytes = serde_json::to_vec_pretty(&Stamped { version: T::VERSION, content })?;
            bytes.push(b'\n');
            let mut file = tempfile::NamedTempFile::new_in(folder_of(self.path()))?;
            file.write_all(&bytes)?;
            file.as_file().sync_data()?;
            file.persist(self.path())?;
            Ok(())
        };
        replace().map_err(io_error(self.path()))
    }
}

/// Creates a state folder that git ignores, without touching the project's own `.gitignore`.
pub fn create_ignored_folder(folder: &Path) -> Result<(), StoreError> {
    fs::create_dir_all(folder).map_err(io_error(folder))?;
    let ignore = folder.join(".gitignore");
    if !fs::metadata(&ignore).is_ok_and(|file| file.len() > 0) {
        fs::write(&ignore, "*\n").map_err(io_error(&ignore))?;
    }
    Ok(())
}
