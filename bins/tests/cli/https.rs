//! TLS, with the system's certificates and proxy.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use drover_testkit::Run;

use crate::stage::Stage;

fn ready(stage: &Stage, url: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = stage.command("pr-ready 38");
    Run::of(
        command
            .env("GITHUB_API_URL", url)
            .env_remove("GITHUB_GRAPHQL_URL")
            .envs(variables.iter().copied()),
    )
}

#[test]
fn a_certificate_is_accepted_only_if_the_system_trusts_it() {
    let stage = Stage::green();
    let (port, certificate) = stage.github.listen_tls().unwrap();
    let file = stage.sandbox.write("roots/ours.pem", certificate);
    let other = stage.sandbox.write("other.pem", stage.github.listen_tls().unwrap().1);
    let url = format!("https://localhost:{port}");

    let refused = ready(&stage, &url, &[("SSL_CERT_FILE", other.to_str().unwrap())]);
    assert!(refused.code == 1 && refused.stderr.contains("certificate"), "{refused:?}");
    assert_eq!(stage.github.request_count(), 0);
    ready(&stage, &url, &[("SSL_CERT_FILE", file.to_str().unwrap())]).success();
    let folder = ("SSL_CERT_DIR", file.parent().unwrap().to_str().unwrap());
    ready(&stage, &url, &[folder]).success();
    ready(&stage, &url, &[folder, ("SSL_CERT_FILE", other.to_str().unwrap())]).success();
}

#[test]
fn a_proxy_carries_the_connection_and_never_sees_the_token() {
    let stage = Stage::green();
    let (port, certificate) = stage.github.listen_tls().unwrap();
    let (file, proxy) =
        (stage.sandbox.write("roots.pem", certificate), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://{}", proxy.local_addr().unwrap());
    let tunnel = thread::spawn(move || {
        let (mut client, mut server) =
            (proxy.accept().unwrap().0, TcpStream::connect(("127.0.0.1", port)).unwrap());
        let head =
            BufReader::new(&client).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        let head = Vec::from_iter(head).join("\n");
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").unwrap();
        let (mut from, mut to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
        thread::spawn(move || io::copy(&mut from, &mut to));
        _ = io::copy(&mut client, &mut server);
        head
    });
    ready(
        &stage,
        "https://api.github.test",
        &[("SSL_CERT_FILE", file.to_str().unwrap()), ("HTTPS_PROXY", &address)],
    )
    .success();
    let head = tunnel.join().unwrap();
    assert!(
        head.starts_with("CONNECT api.github.test:443") && !head.contains(stage.github.token()),
        "{head}"
    );
}
