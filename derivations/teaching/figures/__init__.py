"""Pictures of derived results. Nothing here imports matplotlib until an image is asked for."""
