//! Who may merge.
