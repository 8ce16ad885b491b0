//! Whether webhooks answer. Their pods are often ready first, and until they do, whatever they guard is refused.

use std::time::Duration;

use kube::core::Request;
use serde_json::Value;
use tokio::time::timeout;

use crate::inspector::{items, text};
use crate::{Cause, Depth, Error, Inspector, Live, ObjectRef};

const ANSWER_WITHIN: Duration = Duration::from_secs(3);
/// How the API server says that it could not reach a service, as opposed to passing on its answer.
const NOT_REACHED: [&str; 3] = ["error trying to reach service", "no endpoints available", "no service port"];

impl Inspector {
    /// Why one of the webhooks among these objects does not work yet, in a sentence.
    pub async fn silent_webhook(&self, objects: &[ObjectRef]) -> Result<Option<String>, Error> {
        for object in objects.iter().filter(|object| object.kind.ends_with("WebhookConfiguration")) {
            let Live::Found(live) = self.read(object, Depth::Whole).await? else { continue };
            for webhook in items(&live["webhooks"]).iter().filter(|hook| hook["clientConfig"]["service"].is_object()) {
                let (name, config) = (text(&webhook["name"]), &webhook["clientConfig"]);
                // One that may be ignored holds nothing up, and some get their CA only from a later step.
                if webhook["failurePolicy"] == "Ignore" {
                    continue;
                }
                if text(&config["caBundle"]).is_empty() {
                    return Ok(Some(format!("The webhook {name} has yet to be given its CA certificate.")));
                }
                if let Some(reason) = self.unanswered(&config["service"]).await? {
                    return Ok(Some(format!("The webhook {name} does not answer: {reason}.")));
                }
            }
        }
        Ok(None)
    }

    /// Asks through the API server, which takes the way that its own calls take. Any answer will do.
    async fn unanswered(&self, service: &Value) -> Result<Option<String>, Error> {
        let [namespace, name] = [&service["namespace"], &service["name"]].map(text);
        let address = format!("https:{name}:{}", service["port"].as_u64().unwrap_or(443));
        let services = Request::new(format!("/api/v1/namespaces/{namespace}/services"));
        let Ok(request) = services.get_subresource("proxy/", &address) else { return Ok(None) };
        let client = self.session.client();
        let Ok(answer) = timeout(ANSWER_WITHIN, self.session.ask(client.request_text(request))).await else {
            return Ok(Some(format!("it said nothing for {} s", ANSWER_WITHIN.as_secs())));
        };
        match answer {
            Err(Error { cause: Cause::Server(reason), .. })
                if NOT_REACHED.iter().any(|words| reason.contains(words)) =>
            {
                Ok(Some(reason))
            }
            Err(Error { cause: Cause::NotFound(reason), .. }) if reason.starts_with("services ") => Ok(Some(reason)),
            _ => Ok(None),
        }
    }
}
