//! The cause survives, however much a tool prints around it.

use crate::{FAILED, lines, step};

/// Buries `output` in `chatter`, and expects every line of it that starts with `>` in the excerpt.
#[track_caller]
fn check(chatter: &str, output: &str) {
    let chatter = |from: u32| -> String {
        (from..from + 60).map(|n| chatter.replace("{}", &n.to_string()) + "\n").collect()
    };
    let plain = output.replace("\n>", "\n");
    let log = step("ci", &format!("{}{plain}\n{}{FAILED}", chatter(0), chatter(100)));
    let found = lines(log, 20);
    for wanted in output.lines().filter_map(|line| line.strip_prefix('>')) {
        assert!(found.iter().any(|line| line == wanted), "no `{wanted}` in {found:#?}");
    }
}

#[test]
fn a_cargo_build_keeps_the_diagnostic_and_its_place() {
    check(
        "   Compiling quick-error{} v1.0.0",
        "
>error[E0308]: mismatched types
>  --> src/cart.rs:14:9
   |
>14 |         total
>   |         ^^^^^ expected `u32`, found `i64`

error: could not compile `cart` (lib) due to 1 previous error",
    );
}

#[test]
fn a_cargo_test_keeps_the_name_and_both_values() {
    check(
        "test errors::invalid_input_fails_{} ... ok",
        "
>test cart::sums ... FAILED
failures:
---- cart::sums stdout ----
>thread 'cart::sums' panicked at src/cart.rs:40:9:
assertion `left == right` failed
>  left: 3
> right: 4
test result: FAILED. 61 passed; 1 failed; 0 ignored",
    );
}

#[test]
fn jest_keeps_the_name_and_both_values() {
    check(
        "PASS src/error-page{}.test.js",
        "
>FAIL src/cart.test.js
>  ● cart › sums its lines

    expect(received).toBe(expected)

>    Expected: 4
>    Received: 3
Tests:       1 failed, 80 passed, 81 total
npm error code 1",
    );
}

#[test]
fn go_keeps_the_message_above_the_verdict() {
    check(
        "ok      example.com/shop/errors{}    0.01s",
        "
=== RUN   TestSum
>    cart_test.go:21: got 3, want 4
>--- FAIL: TestSum (0.00s)
FAIL
FAIL    example.com/shop/cart    0.02s",
    );
}

#[test]
fn gradle_keeps_the_test_and_what_went_wrong() {
    check(
        "w: deprecated call in module {}",
        "
>CartTest > sums() FAILED
>    org.opentest4j.AssertionFailedError at CartTest.java:18
FAILURE: Build failed with an exception.
* What went wrong:
>Execution failed for task ':cart:test'.
BUILD FAILED in 41s",
    );
}

#[test]
fn pytest_keeps_the_assertion_and_the_summary() {
    check(
        "shop/module{}.py      40      2    95%",
        "
    def test_sum():
>E       assert 3 == 4
>tests/test_cart.py:9: AssertionError
>FAILED tests/test_cart.py::test_sum - assert 3 == 4
===== 1 failed, 80 passed in 1.20s =====",
    );
}

#[test]
fn a_flood_of_errors_keeps_the_first_and_the_last() {
    let flood: String = (1..=500).map(|n| format!("a.c:{n}:1: error: unknown type\n")).collect();
    let found = lines(step("make", &(flood + FAILED)), 10);
    assert_eq!(found[0], "a.c:1:1: error: unknown type");
    assert_eq!(found[8], "a.c:500:1: error: unknown type");
}

#[test]
fn a_script_keeps_its_last_words_through_a_long_clean_up() {
    check("removed 'out/part{}.o'", "\n>./release.sh: line 12: TAG: parameter not set");
    check("removed 'out/part{}.o'", "\n>The changelog has no entry for this version.");
}
