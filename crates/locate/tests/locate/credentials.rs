//! The address and the token of each host.

use drover_locate::{Environment, Hosts};

/// The API address and the token for `host`, or the error. Nothing is sent anywhere.
fn connect(host: &str, variables: &str) -> String {
    let variables = variables.split(' ').filter_map(|pair| pair.split_once('='));
    let environment: Environment = variables.chain([("GH_PATH", "/nonexistent")]).collect();
    match Hosts::new(&environment).and_then(|hosts| hosts.connection(host, &environment)) {
        Ok(connection) => format!("{} {}", connection.api_url, connection.token.expose()),
        Err(error) => error.to_string(),
    }
}

#[test]
fn each_host_gets_its_own_address_and_token() {
    let all = "GH_TOKEN=cloud GITHUB_TOKEN=second GH_ENTERPRISE_TOKEN=server GH_HOST=ghe.test \
            GITEA_URL=http://tea.test:3000/git/ GITEA_TOKEN=tea FORGEJO_TOKEN=berg";
    for (host, variables, expected) in [
        ("github.com", all, "https://api.github.com/ cloud"),
        ("acme.ghe.com", all, "https://api.acme.ghe.com/ cloud"),
        ("ghe.test", all, "https://ghe.test/api/v3 server"),
        ("tea.test:3000", all, "http://tea.test:3000/git/api/v1 tea"),
        ("codeberg.org", all, "https://codeberg.org/api/v1 berg"),
        ("github.com", "GH_TOKEN= GITHUB_TOKEN=t GITHUB_API_URL=http://a.test", "http://a.test/ t"),
        (
            "ghe.test",
            "GITHUB_SERVER_URL=https://ghe.test GITHUB_TOKEN=job",
            "https://ghe.test/api/v3 job",
        ),
    ] {
        assert_eq!(connect(host, variables), expected);
    }
}

#[test]
fn no_token_goes_to_another_host() {
    for (host, variables, error) in [
        (
            "other.test",
            "GH_TOKEN=a GH_ENTERPRISE_TOKEN=b GITEA_TOKEN=c",
            "other.test is not a forge",
        ),
        (
            "ghe.test",
            "GH_HOST=ghe.test GH_TOKEN=a",
            "no token for ghe.test; set GH_ENTERPRISE_TOKEN",
        ),
        ("github.com", "GH_ENTERPRISE_TOKEN=b", "no token for github.com; set GH_TOKEN"),
        ("tea.test", "GITEA_URL=tea.test GH_TOKEN=a", "no token for tea.test; set GITEA_TOKEN"),
        ("codeberg.org", "FORGEJO_URL=mine.test FORGEJO_TOKEN=a", "codeberg.org is not a forge"),
        ("github.com", "GH_TOKEN=a\nb", "GH_TOKEN: the token is empty, or holds"),
    ] {
        let outcome = connect(host, variables);
        assert!(outcome.starts_with(error), "{outcome}");
    }
}
