//! Many pull requests in one process.

use super::*;

#[test]
fn twenty_land_and_the_fixer_is_called_only_for_the_red_ones() {
    let yard = Yard::new(|pr, _| {
        let is_red = pr.number % 5 == 0 && pr.commits.len() == 1;
        pr.check("test", if is_red { Conclusion::Failure } else { Conclusion::Success });
    });
    (2..=20).for_each(|number| yard.0.open(number, &format!("file-{number}"), "Text\n"));
    yard.fixer(r#"git mv file-* "fixed-$(basename "$PWD")"; git commit -qm Fix; echo [] >"$DROVER_LEDGER""#);

    let run = Run::of(&mut yard.looping("--all --authority auto --jobs 3 --timeout 9m"));

    let states: Vec<_> =
        json(&run)["prs"].as_array().unwrap().iter().map(|it| it["state"].clone()).collect();
    assert_eq!(
        (states, run.code, yard.calls()),
        (vec![Value::from("merged"); 20], 0, 4),
        "{run:?}"
    );
    let writes = yard.0.github.writes();
    let updates = writes.iter().filter(|write| {
        write.name().to_lowercase().contains("update")
            && write.name().to_lowercase().contains("branch")
    });
    assert!((1..=19).contains(&updates.count()), "each is brought up to date once, on its turn");
    assert_eq!(yard.0.origin.git(&["rev-list", "--count", "main"]), "21");
    assert_tidy(&yard.0.clone);
}

#[test]
fn a_layer_does_not_wait_for_one_beneath_it_that_has_stopped() {
    let yard = Yard::red();
    yard.0.repo(|repo| {
        _ = repo.open_pr_onto(2, "upper", "change-1").check("test", Conclusion::Success)
    });
    let run = Run::of(&mut yard.looping("2 1 --authority auto --timeout 1h"));
    assert_eq!(ended(&run, "waiting-on-checks-or-review", 20)["next"], "Merge #1 first");
}
