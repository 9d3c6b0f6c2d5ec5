# A screw thread through a cortical crest, in a piece of jaw that is held at its two cut ends.
dental:
  geometry:
    thread: helical
    cortical_thickness_mm: 2
    cortical_crest: true
    crest_thickness_mm: 1.5
    fixed_faces: [x_min, x_max]
  sampling: {samples: 200}
