//! Planning a shipment.

use drover_worktree::ship::{ShipPlan, ShipRequest};

use crate::world::World;

#[test]
fn a_branch_is_named_after_the_subject() {
    let world = World::new();
    world.main.write("new", "new");
    for (message, name) in [
        ("fix(auth): Don't log in twice!\n\nBecause.", "fix-auth-don-t-log-in-twice"),
        ("--force ../x.lock", "force-x-lock"),
        ("Größe prüfen", "größe-prüfen"),
        ("🎉", "work"),
        (&"longer ".repeat(20), "longer-longer-longer-longer-longer-longer-longer"),
        (&"é".repeat(99), &"é".repeat(48)),
    ] {
        let request = ShipRequest {
            all: true,
            message: Some(message.into()),
            default_branch: "main".into(),
            base_remote: "origin".into(),
            push_remote: "origin".into(),
            ..ShipRequest::default()
        };
        let plan = ShipPlan::new(&world.git_in(world.main.path()), &request, &|_| false);
        assert_eq!(plan.unwrap().branch, name);
    }
}
