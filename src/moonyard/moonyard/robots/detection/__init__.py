"""Writing a robot file for a description, by recognizing its wheels, arm, joints and sensors."""
