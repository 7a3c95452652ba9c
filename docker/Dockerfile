# Build from the repository's root:
#   docker build -f docker/Dockerfile -t moonyard .
#   docker build -f docker/Dockerfile --target test .
#   docker build -f docker/Dockerfile -t moonyard \
#     --build-arg BASE=osrf/space-ros:latest --build-arg UNDERLAY=/opt/ros/spaceros .
ARG BASE=ros:jazzy-ros-base

# hadolint ignore=DL3006
FROM ${BASE} AS workspace
ARG UNDERLAY=/opt/ros/jazzy
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
USER root
# Space ROS sets HOME to the folder of a user of its own, which no other user can write to.
ENV HOME=/root

# Space ROS has no Gazebo of its own. Jazzy's vendor packages bring Harmonic, with Python bindings
# from gz_sim_vendor 0.0.13 on; Mesa renders without a GPU.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        build-essential cmake python3-colcon-common-extensions python3-venv \
        libegl1 libegl-mesa0 libgl1-mesa-dri \
        ros-jazzy-gz-sim-vendor ros-jazzy-rviz2 ros-jazzy-xacro \
        ros-jazzy-teleop-twist-joy ros-jazzy-teleop-twist-keyboard \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /opt/moonyard
COPY requirements-jazzy.txt ./
RUN python3 -m venv --system-site-packages /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir --requirement requirements-jazzy.txt

COPY . .
ENV UNDERLAY=${UNDERLAY}
# colcon runs under the venv's Python, so that the nodes do too.
RUN docker/entrypoint.sh python -m colcon build --base-paths src \
    && useradd --create-home moonyard \
    && chown --recursive moonyard /opt/moonyard
USER moonyard
ENV HOME=/home/moonyard
ENTRYPOINT ["/opt/moonyard/docker/entrypoint.sh"]

FROM workspace AS test
USER root
RUN /opt/venv/bin/pip install --no-cache-dir \
    "hypothesis>=6" "pytest>=7,<8" "pytest-timeout>=2" "imageio>=2.31" "imageio-ffmpeg>=0.4"
USER moonyard
# The launch tests skip without launch_ros, so make sure that it is there.
RUN docker/entrypoint.sh python -P -c "import launch_ros" \
    && docker/entrypoint.sh python -P -m pytest test/unit test/contract \
    test/system/test_launch.py test/system/test_nodes.py test/system/test_topics.py

FROM workspace AS runtime
CMD ["ros2", "launch", "moonyard_bringup", "demo.launch.py"]
