//! One writer for each pull request.
