//! What the caller asked for, with the owner's preferences where the call did not say.

use domain::{Code, Money, Result};
use serde::{Deserialize, Serialize};

use super::address_words::words;
use crate::settings::{DeliveryChoice, PaymentChoice, Preferences};

/// It is stored with the plan, so a later change of preferences does not reach it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wish {
    pub goods: Goods,
    pub payment: Option<PaymentChoice>,
    pub destination: Option<Destination>,
    /// It stands in for a total that cannot be read.
    #[serde(default)]
    pub max_total: Option<Money>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Goods {
    BuyNow {
        url: String,
        quantity: u32,
    },
    /// In the quantities that the cart has.
    FromCart {
        urls: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub method: DeliveryChoice,
    /// Words of a saved address.
    pub name: Option<String>,
}

impl Destination {
    /// `None` leaves the delivery as the account has it.
    pub fn resolve(
        method: Option<DeliveryChoice>,
        pickup_point: Option<String>,
        courier_address: Option<String>,
        preferences: &Preferences,
    ) -> Result<Option<Self>> {
        use DeliveryChoice::{Courier, Pickup};
        let refuse = |problem: &str| Err(Code::INVALID_REQUEST.because(problem));
        let named = match (pickup_point, courier_address, method) {
            (Some(name), None, None | Some(Pickup)) => Some((Pickup, name)),
            (None, Some(name), None | Some(Courier)) => Some((Courier, name)),
            (None, None, _) => None,
            _ => {
                return refuse(
                    "Invalid arguments: `pickupPoint` goes with pickup and `courierAddress` with courier. Give one.",
                );
            }
        };
        if let Some((method, name)) = named {
            let destination = Self { method, name: Some(name) };
            if destination.name.as_deref().is_some_and(|name| words(name).is_empty()) {
                let argument = destination.argument();
                return refuse(&format!("Invalid argument `{argument}`: it names no address."));
            }
            return Ok(Some(destination));
        }
        let preferred = |method| match method {
            Pickup => preferences.pickup_point.clone(),
            Courier => preferences.courier_address.clone(),
        };
        let implied = || [Pickup, Courier].into_iter().find(|method| preferred(*method).is_some());
        let method = method.or(preferences.delivery_method).or_else(implied);
        Ok(method.map(|method| Self { method, name: preferred(method) }))
    }

    /// The argument that names one.
    pub fn argument(&self) -> &'static str {
        match self.method {
            DeliveryChoice::Pickup => "pickupPoint",
            DeliveryChoice::Courier => "courierAddress",
        }
    }
}

#[cfg(test)]
mod tests {
    use DeliveryChoice::{Courier, Pickup};

    use super::*;

    #[test]
    fn the_call_comes_before_the_preferences() {
        let preferences = Preferences {
            pickup_point: Some("usual point".into()),
            courier_address: Some("home".into()),
            ..Preferences::default()
        };
        let resolve = |method, point: Option<&str>, address: Option<&str>, preferences| {
            Destination::resolve(
                method,
                point.map(Into::into),
                address.map(Into::into),
                preferences,
            )
        };
        let to = |method, name: Option<&str>| {
            Ok(Some(Destination { method, name: name.map(Into::into) }))
        };
        let (none, by_courier) = (
            Preferences::default(),
            Preferences { delivery_method: Some(Courier), ..preferences.clone() },
        );
        assert_eq!(resolve(None, None, None, &none), Ok(None));
        assert_eq!(resolve(Some(Courier), None, None, &none), to(Courier, None));
        assert_eq!(resolve(None, None, None, &preferences), to(Pickup, Some("usual point")));
        assert_eq!(resolve(Some(Courier), None, None, &preferences), to(Courier, Some("home")));
        assert_eq!(resolve(None, None, None, &by_courier), to(Courier, Some("home")));
        assert_eq!(resolve(None, Some("other"), None, &by_courier), to(Pickup, Some("other")));
        assert!(resolve(Some(Courier), Some("point"), None, &none).is_err());
        assert!(resolve(None, Some("point"), Some("home"), &none).is_err());
        assert!(resolve(None, Some("ул. ,"), None, &none).is_err());
    }
}
