"""What the source puts around the CDK's runner, so that a report's rows and its state stay in step."""
