"""What is in a table and what is wrong with it: the profile, and the columns to set aside."""
