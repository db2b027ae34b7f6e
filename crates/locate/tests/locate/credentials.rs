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

#[test]
fn a_jobs_endpoints_serve_only_the_jobs_own_server() {
    let job = "GITHUB_SERVER_URL=https://a.test GITHUB_API_URL=https://a.test/api/v3 \
        GITHUB_GRAPHQL_URL=https://a.test/api/graphql GITHUB_TOKEN=job";
    let on_github = "GITHUB_SERVER_URL=https://github.com GITHUB_API_URL=https://api.github.com";
    let on_gitea = "GITHUB_SERVER_URL=https://tea.test GITHUB_API_URL=https://tea.test/api/v1 \
        GITEA_URL=https://tea.test";
    let b = "GH_HOST=b.test GH_ENTERPRISE_TOKEN=b";
    for (host, variables, expected) in [
        ("b.test", format!("{job} {b}"), "https://b.test/api/v3 b"),
        ("a.test", format!("{job} {b}"), "https://a.test/api/v3 job"),
        ("b.test", format!("{on_github} {b}"), "https://b.test/api/v3 b"),
        ("github.com", format!("{job} GH_TOKEN=cloud"), "https://api.github.com/ cloud"),
        ("github.com", format!("{on_gitea} GH_TOKEN=cloud"), "https://api.github.com/ cloud"),
        (
            "a.test",
            format!("{job} {b} GITHUB_API_URL=https://b.test/v3"),
            "https://a.test/api/v3 job",
        ),
        ("b.test", format!("{job} {b} GITHUB_API_URL=https://b.test/v3"), "https://b.test/v3 b"),
        ("b.test", format!("{b} GITHUB_API_URL=https://proxy.test"), "https://proxy.test/ b"),
    ] {
        assert_eq!(connect(host, &variables), expected, "{variables}");
    }
}

#[test]
fn in_a_job_a_repository_named_without_a_host_is_on_the_jobs_server() {
    let hosts = Hosts::new(&[("GITHUB_SERVER_URL", "https://a.test")].into_iter().collect());
    assert_eq!(hosts.unwrap().implied(None), "a.test");
}
