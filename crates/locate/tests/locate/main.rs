//! Names, hosts and tokens. Nothing is sent anywhere.

#![cfg(test)]

mod credentials;
mod references;
