"""Each figure that a person sees, derived once and worded once, for the report and the views."""
