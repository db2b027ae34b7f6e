//! Locked, atomic, versioned state files.
