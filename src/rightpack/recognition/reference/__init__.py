"""Works out, at enrolment, which print identifies a product."""
