"""What has to change in build scripts."""
