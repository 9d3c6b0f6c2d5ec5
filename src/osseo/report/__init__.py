"""The page frame, figures and viewer that every report shares."""
