//! The cause survives errors that passing tests provoke, and errors of the clean-up.

use crate::{FAILED, lines, step};

const THINGS: [&str; 12] = [
    "cart", "order", "stock", "price", "user", "token", "queue", "cache", "mail", "file", "lock",
    "tax",
];
const CLEAN_UP: &str = "db-1  | 2026-03-01 09:31:02 UTC [7] FATAL:  terminating connection of {}
Error response from daemon: No such container: {}
ERROR: no report of {} to upload";

/// Expects each line of `output` that starts with `>`, between much `chatter`.
#[track_caller]
fn check(chatter: &str, output: &str) {
    let many = |text: &str, times| -> String {
        (0..times).map(|n| text.replace("{}", &format!("{}{n}", THINGS[n % 12])) + "\n").collect()
    };
    let plain = output.replace("\n>", "\n");
    let (chatter, clean_up) = (many(chatter, 40), many(CLEAN_UP, 12));
    let found = lines(step("ci", &format!("{chatter}{plain}\n{chatter}{clean_up}{FAILED}")), 20);
    for wanted in output.lines().filter_map(|line| line.strip_prefix('>')) {
        assert!(found.iter().any(|line| line == wanted), "no `{wanted}` in {found:#?}");
    }
}

#[test]
fn nextest() {
    check(
        "thread '{}' panicked at src/lib.rs:3:1:\n        PASS [   0.01s] shop {}",
        "
>        FAIL [   0.02s] shop cart::sums
  stderr ───
    2026-03-01T09:30:00Z ERROR shop: retrying
>    thread 'cart::sums' panicked at src/cart.rs:40:9:
>    the cart was never closed",
    );
}

#[test]
fn clippy() {
    check(
        "warning: unused import: `{}`\n --> src/{}.rs:1:5\n    Checking {} v1.0.0",
        "
>error: this loop never actually loops
>  --> src/cart.rs:14:9
   = note: `-D clippy::never-loop` implied by `-D warnings`
error: could not compile `shop` (lib) due to 1 previous error",
    );
}

#[test]
fn unittest() {
    let frames = "  File \"shop/cart.py\", line 3, in total\n    return add(items)\n".repeat(15);
    check(
        "ERROR:shop:no {}\nValueError: bad {}\ntest_{} (tests.Shop) ... ok",
        &format!(
            "\n>ERROR: test_sum (tests.Cart.test_sum)\n{frames}>KeyError: 'price'\nFAILED (errors=1)"
        ),
    );
}

#[test]
fn mypy_ruff_and_pip() {
    let chatter = "Collecting {}\nWARNING: Retrying {} after a connection error";
    check(
        chatter,
        "\n>shop/cart.py:9: error: Missing return statement  [return]\nFound 1 error in 1 file",
    );
    check(chatter, "\n>F401 [*] `os` imported but unused\n> --> shop/cart.py:1:8\nFound 1 error.");
    check(chatter, "\nThe conflict is caused by:\n>    shop 1.0 depends on httpx<0.20");
}

#[test]
fn mocha_vitest_and_node() {
    let chatter = "Error: {} is down\n    at run (node:internal/x:1:1)\n    ✔ survives {}";
    check(
        chatter,
        "\n  1 failing\n>  1) cart\n>       sums:\n>     AssertionError: expected 3 to equal 4",
    );
    check(
        chatter,
        "\n> FAIL  src/cart.test.ts > sums\n>TypeError: items is not iterable\n> ❯ src/cart.ts:4:9",
    );
    check(
        chatter,
        "\n>not ok 7 - sums\n  ---\n  duration_ms: 1.2\n  error: |-\n>    3 !== 4\n>  expected: 4",
    );
}

#[test]
fn tsc_and_eslint_behind_a_task_runner() {
    let chatter = "web:build: Error: no cache for {}";
    check(
        chatter,
        "\n>api:build: src/a.ts(3,1): error TS2322: Type 'x' is not assignable to type 'y'.",
    );
    check(
        chatter,
        "\n>api:lint: /shop/src/cart.js\n>api:lint:   3:7  error  'x' is never used  no-unused-vars",
    );
}

#[test]
fn go_tests_that_run_side_by_side() {
    let others = "=== NAME  TestOther\n    other_test.go:8: still waiting\n    other_test.go:9: and waiting\n";
    check(
        "=== RUN   Test{}\n    a_test.go:5: error for {}, as wanted\n--- PASS: Test{} (0.00s)",
        &format!(
            "\n=== RUN   TestSum/bulk\n>    cart_test.go:21: total is 3, not 4\n{}--- FAIL: TestSum (0.01s)\n>    --- FAIL: TestSum/bulk (0.00s)",
            others.repeat(20)
        ),
    );
}

#[test]
fn go_vet_and_a_panic() {
    let chatter = "2026/03/01 09:30:00 error: no {}\nok      shop/{}    0.01s";
    check(chatter, "\n>cart/cart.go:12:9: Error return value is not checked (errcheck)");
    check(chatter, "\n>panic: test timed out after 10m0s\nrunning tests:\n>    TestSum (10m0s)");
}

#[test]
fn maven() {
    let chatter = "09:30:00.123 [main] ERROR shop.Store - no {}\njava.io.IOException: {} is closed\n    \
        at org.junit.Runner.run(Runner.java:1)\n[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0";
    check(
        chatter,
        "
>[ERROR] shop.CartTest.sums -- Time elapsed: 0.01 s <<< FAILURE!
>org.opentest4j.AssertionFailedError: expected: <4> but was: <3>
    at org.junit.jupiter.api.Assertions.assertEquals(Assertions.java:150)
>    at shop.CartTest.sums(CartTest.java:18)",
    );
    check(
        chatter,
        "\n>[ERROR] /shop/Cart.java:[9,16] cannot find symbol\n>  symbol:   variable total",
    );
}

#[test]
fn a_warning_counts_where_warnings_fail_the_build() {
    check(
        "> Task :{}:compileJava",
        "
>Cart.java:9: warning: [unchecked] unchecked conversion
        List<String> names = raw;
  required: List<String>
  found:    List
Note: Some input files use a deprecated API.
>error: warnings found and -Werror specified",
    );
}
