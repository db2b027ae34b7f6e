//! The per-PR record of which comments have been reported.
