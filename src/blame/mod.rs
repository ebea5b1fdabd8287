//! Which line gave each field of a build its value.
//!
//! kustomize builds twice: plainly, and with a capture point after each stage. The `tracer` compares each point with the one
//! before, and asks the `causes` which lines that stage wrote. Each field's answers pile up in its `trail`.

mod actors;
mod causes;
mod documents;
mod finish;
mod foreign;
mod pairing;
mod resource;
mod tracer;
mod trail;
mod writes;

pub(crate) use self::resource::{BlamedResource, Field};
use self::tracer::Tracer;
pub(crate) use self::trail::is_leaf;
use crate::diagnostics::Finding;
use crate::krm::Identity;
use crate::kustomize::capture::{CapturePlan, Detail};
use crate::kustomize::{Deployment, Session, compiled, resources_in};

pub(crate) struct Blame {
    /// Those of the build in its order, and then those that it deleted on its way.
    pub(crate) resources: Vec<BlamedResource>,
}

impl Blame {
    pub(crate) fn of(session: &Session<'_>, deployment: &Deployment) -> Result<Self, Finding> {
        let build = session.build(deployment)?;
        if let Some(failure) = session.not_built(deployment, &build) {
            return Err(failure);
        }
        Self::of_output(session, deployment, build.output.as_deref().unwrap_or_default())
    }

    /// `output` is what the plain build of the deployment printed.
    pub(crate) fn of_output(session: &Session<'_>, deployment: &Deployment, output: &str) -> Result<Self, Finding> {
        let built = resources_in(output)?;

        // A compiled file does what its config does, and the config has the lines that people edit.
        let sources = compiled::uncompile(deployment.graph(session.disk).all(), session.disk);
        let uncompiled = sources.over(session.disk);
        let workspace = session.reading(&uncompiled).workspace(deployment)?;
        let plan = CapturePlan::new(workspace.layers(), Detail::Everything, session.disk);
        let recording = plan.record(&workspace)?;

        let traced = Tracer::run(&recording, deployment, session);
        Ok(Self { resources: finish::finish(traced, &built, &recording, plan.layers()) })
    }

    pub(crate) fn resource(&self, identity: &Identity) -> Option<&BlamedResource> {
        self.resources.iter().find(|resource| resource.identity == *identity)
    }
}
