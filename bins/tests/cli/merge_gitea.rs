//! Stories of `merge_gitea`.
