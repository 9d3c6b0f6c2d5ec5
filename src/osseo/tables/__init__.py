"""The one reader of users' tables, and the one CSV writer."""
