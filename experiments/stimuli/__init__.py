"""What participants look at: meshes, and pictures of them. Knows no database."""
