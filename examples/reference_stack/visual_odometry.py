"""A pose from an RGB-D camera, a gyroscope and the wheels, with no ROS in it.

The gyroscope and the wheels predict each step. OpenCV then tracks corners from the last image, and
finds the camera's pose from them. That corrects the pose, the gyroscope's bias and the wheels' slip.
"""

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

MIN_CORNERS = 15
NEAREST, FARTHEST = 0.7, 10.0  # m; nearer points may be the rover itself
TURN_GAIN, BIAS_GAIN = 0.1, 0.01  # how far one image corrects the attitude and the bias
TILT_GAIN = 0.02  # 1/s


def unproject(pixels: np.ndarray, depths: np.ndarray, intrinsics: np.ndarray) -> np.ndarray:
    """Return the points of pixels (column, row), in the camera's optical frame."""
    slopes = (pixels - intrinsics[:2, 2]) / intrinsics[0, 0]
    return np.column_stack([slopes * depths[:, None], depths])


class VisualOdometry:
    """Holds `pose`, the 4×4 transform from the base to the map."""

    def __init__(self, start: np.ndarray, mount: np.ndarray, intrinsics: np.ndarray) -> None:
        """`mount` is the transform from the camera's optical frame to the base."""
        self.pose, self.mount, self.intrinsics = start.copy(), mount, intrinsics
        self.bias, self.grip = np.zeros(3), 0.85
        self.rolled = self.elapsed = 0.0  # since the last image
        self.last: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None = None

    def predict(
        self, turn_rate: np.ndarray, force: np.ndarray, speed: float, period: float
    ) -> None:
        """Advance by the IMU's two readings and the wheels' speed."""
        levelling = TILT_GAIN * np.cross(force / max(np.linalg.norm(force), 1), self.pose[2, :3])
        half = Rotation.from_rotvec((turn_rate - self.bias + levelling) * period / 2).as_matrix()
        midway = self.pose[:3, :3] @ half
        self.pose[:3, 3] += midway[:, 0] * speed * period * self.grip
        self.pose[:3, :3] = midway @ half
        self.rolled, self.elapsed = self.rolled + speed * period, self.elapsed + period

    def correct(self, grey: np.ndarray, depth: np.ndarray) -> None:
        """Correct the pose by an image and its depth."""
        # Local contrast stays alike as the view of the soil turns towards or away from the Sun.
        level = np.log(grey + np.float32(4))
        image = (
            (128 + 300 * (level - cv2.GaussianBlur(level, (0, 0), 4))).clip(0, 255).astype(np.uint8)
        )
        if self.last and (found := self.locate(image, *self.last[:3])) is not None:
            turn = Rotation.from_matrix(self.pose[:3, :3].T @ found[:3, :3]).as_rotvec()
            if np.linalg.norm(turn) < 0.02:
                self.bias -= BIAS_GAIN * turn / self.elapsed
                self.pose[:3, :3] = (
                    self.pose[:3, :3] @ Rotation.from_rotvec(TURN_GAIN * turn).as_matrix()
                )
                self.pose[:3, 3] = found[:3, 3]
                if abs(self.rolled) > 0.03:
                    moved = (found[:3, 3] - self.last[3]) @ self.pose[:3, 0]
                    self.grip += 0.2 * (np.clip(moved / self.rolled, 0, 1.1) - self.grip)
        self.last, self.rolled, self.elapsed = self.remember(image, depth), 0.0, 0.0

    def remember(
        self, image: np.ndarray, depth: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray] | None:
        """Return the image, its corners, their points in the map, and the present position."""
        usable = cv2.erode(
            ((depth > NEAREST) & (depth < FARTHEST)).astype(np.uint8), np.ones((3, 3))
        )
        corners = cv2.goodFeaturesToTrack(image, 150, 0.003, 5, mask=usable)
        if corners is None or len(corners) < MIN_CORNERS:
            return None
        corners, camera = corners[:, 0], self.pose @ self.mount
        columns, rows = corners.astype(int).T
        points = unproject(corners, depth[rows, columns], self.intrinsics)
        return image, corners, points @ camera[:3, :3].T + camera[:3, 3], self.pose[:3, 3].copy()

    def locate(
        self, image: np.ndarray, before: np.ndarray, corners: np.ndarray, points: np.ndarray
    ) -> np.ndarray | None:
        """Return the base's pose by the last image's corners, or None if too few are found again."""
        camera = self.pose @ self.mount
        ahead = (points - camera[:3, 3]) @ camera[:3, :3]
        expected = (ahead @ self.intrinsics.T)[:, :2] / ahead[:, 2:]
        # The last image is warped as the ground should have moved, so that only the error is tracked.
        warp, _ = cv2.findHomography(corners, expected)
        if warp is None:
            return None
        warped = cv2.warpPerspective(before, warp, image.shape[::-1], borderValue=(128,))
        starts = cv2.perspectiveTransform(corners[None], warp)[0]
        ends, status, _ = cv2.calcOpticalFlowPyrLK(
            warped,
            image,
            starts,
            expected.astype(np.float32),
            winSize=(9, 9),
            maxLevel=1,
            flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
        )
        kept = status[:, 0].astype(bool) & (
            (ends > 3) & (ends < np.array(image.shape[::-1]) - 4)
        ).all(axis=1)
        if kept.sum() < MIN_CORNERS:
            return None
        is_found, turn, shift, inliers = cv2.solvePnPRansac(
            ahead[kept], ends[kept].astype(float), self.intrinsics, None, reprojectionError=0.5
        )
        if not is_found or len(inliers) < MIN_CORNERS:
            return None
        error = np.eye(4)
        error[:3, :3], error[:3, 3] = cv2.Rodrigues(turn)[0], shift[:, 0]
        return camera @ np.linalg.inv(self.mount @ error)
