//! Closing a tool takes nothing from a model that keeps to the declared schema.

use fastrand::Rng;
use futures_executor::block_on;
use standard_tool::{RawSchema, ToolSet};

use super::{
    TARGETS,
    model::{Model, from_openapi},
    schemas::{Constraints, schema},
};
use crate::{Case, case, echo, provider};

#[test]
fn a_closed_tool_binds_as_strictly_and_takes_the_same_calls() {
    let seeds = std::env::var("DECLARED_SEEDS").map_or(40, |seeds| seeds.parse().unwrap());
    let mut taken = 0;
    for seed in 0..seeds {
        // A call that breaks a restated constraint may pass as the stray fields of another branch.
        let written = schema(seed, Constraints::LeftOut);
        let tools = ToolSet::from_tools([echo("t", written.clone())]).unwrap();
        for target in TARGETS {
            let open = case(target, written.clone());
            let closed = Case(provider(target).bind(&tools.closed()).unwrap());
            let story = format!("seed {seed}, {target}\n{written}\n{}", closed.schema());
            assert_eq!(open.entry()["strict"], closed.entry()["strict"], "{story}");

            let declared = match target {
                "gemini-openapi" => from_openapi(closed.schema()),
                _ => closed.schema().clone(),
            };
            let validator = RawSchema::new(declared.clone()).unwrap();
            let mut rng = Rng::with_seed(seed);
            for _ in 0..3 {
                let sent = Model::new(&mut rng, &declared).call();
                let Some(sent) = sent.filter(|sent| validator.is_valid(sent)) else {
                    continue;
                };
                let Ok(expected) = open.decode(sent.clone()) else {
                    continue;
                };
                let call = closed.0.call(None, "t", sent.clone().into());
                let call = block_on(call.validate());
                let arguments = call.arguments().map_err(ToString::to_string);
                assert_eq!(arguments, Ok(&expected), "{story}\nsent {sent}");
                taken += 1;
            }
        }
    }
    println!("{taken} calls");
    assert!(taken > 10 * seeds);
}
