//! Documents, rules, plans and formats. No I/O and no clock.
