//! Takes pull requests from opened to merged and cleaned up.
