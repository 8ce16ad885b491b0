//! What an API server makes of the user: who they are, what they may do, and whether it has nodes to offer.

use http::Request;
use http::header::DATE;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::authentication::v1::SelfSubjectReview;
use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview};
use k8s_openapi::api::core::v1::Node;
use kube::Api;
use kube::api::{ListParams, PostParams};
use kube::client::Body;

use crate::client::AnyAnswer;
use crate::{Error, Session};

/// Enough to tell a cluster with no Ready node, without reading thousands.
const MOST_NODES: u32 = 200;

#[derive(Debug, Default)]
pub struct User {
    pub name: String,
    pub groups: Vec<String>,
}

pub struct Nodes {
    pub ready: usize,
    pub listed: usize,
    pub has_more: bool,
    /// What the first node that is not Ready says.
    pub complaint: Option<String>,
}

impl Session {
    /// How far this computer's clock is ahead of the server's, which even a refusal tells.
    pub async fn clock_lead(&self) -> Option<SignedDuration> {
        let request = Request::get("/version").extension(AnyAnswer).body(Body::empty()).ok()?;
        let response = self.client().send(request).await.ok()?;
        let theirs = jiff::fmt::rfc2822::parse(response.headers().get(DATE)?.to_str().ok()?).ok()?;
        Some(Timestamp::now().duration_since(theirs.timestamp()))
    }

    /// Before Kubernetes 1.28, the server has no answer: `Cause::NotFound`.
    pub async fn user(&self) -> Result<User, Error> {
        let reviews = Api::<SelfSubjectReview>::all(self.client());
        let review = self.ask(reviews.create(&PostParams::default(), &Default::default())).await?;
        let user = review.status.and_then(|status| status.user_info).unwrap_or_default();
        Ok(User { name: user.username.unwrap_or_default(), groups: user.groups.unwrap_or_default() })
    }

    /// With no namespace, in all of them.
    pub async fn may(&self, verb: &str, resource: &str, namespace: Option<&str>) -> Result<bool, Error> {
        self.allows(ResourceAttributes {
            verb: Some(verb.into()),
            group: (resource == "*").then(|| "*".into()),
            resource: Some(resource.into()),
            namespace: namespace.map(Into::into),
            ..Default::default()
        })
        .await
    }

    pub(crate) async fn allows(&self, action: ResourceAttributes) -> Result<bool, Error> {
        let mut review = SelfSubjectAccessReview::default();
        review.spec.resource_attributes = Some(action);
        let review = self.ask(Api::all(self.client()).create(&PostParams::default(), &review)).await?;
        Ok(review.status.is_some_and(|status| status.allowed))
    }

    pub async fn nodes(&self) -> Result<Nodes, Error> {
        let list = self.ask(Api::<Node>::all(self.client()).list(&ListParams::default().limit(MOST_NODES))).await?;
        let complaint = |node: &Node| {
            let mut conditions = node.status.iter().flat_map(|status| status.conditions.iter().flatten());
            let said = match conditions.find(|condition| condition.type_ == "Ready") {
                Some(ready) if ready.status == "True" => return None,
                ready => ready.and_then(|ready| ready.message.as_deref()).unwrap_or("it has not reported yet"),
            };
            Some(format!("{}: {said}", node.metadata.name.as_deref().unwrap_or_default()))
        };
        let complaints: Vec<_> = list.iter().filter_map(complaint).collect();
        Ok(Nodes {
            ready: list.items.len() - complaints.len(),
            listed: list.items.len(),
            has_more: list.metadata.continue_.is_some_and(|next| !next.is_empty()),
            complaint: complaints.into_iter().next(),
        })
    }
}
