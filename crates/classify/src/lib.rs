//! Pure verdicts and merge readiness for a pull request.
