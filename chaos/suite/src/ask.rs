//! How a caller words its request.

/// Ways to ask for the same product.
#[derive(Clone, Copy, Debug)]
pub enum Ask {
    Same,
    OtherQuantity,
    OtherSpelling,
    OtherProfile,
    /// Together with the product that has this index.
    FromCartWith(usize),
}
