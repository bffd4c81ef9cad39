"""The mathematics that training and serving share. No SQL, HTTP or torch."""
