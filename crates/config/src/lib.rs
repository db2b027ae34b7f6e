//! The sdlc.yaml configuration file.
