"""A stand-in for an iDempiere server with the REST plugin, faults included."""
