# Scores a ROS 2 stack on every push. Copy it to .github/workflows/ in the stack's repository, which
# has stack.yaml at its root, and set the repository variable MOONYARD_REPOSITORY to OWNER/NAME.
name: score
on: [push, pull_request]

jobs:
  score:
    runs-on: ubuntu-24.04
    container: ros:jazzy
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/stack
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.MOONYARD_REPOSITORY }}
          path: src/moonyard
      - name: Build
        run: |
          source /opt/ros/jazzy/setup.bash
          apt-get update && apt-get install -y python3-venv
          rosdep update && rosdep install --from-paths src --ignore-src -y
          python3 -m venv --system-site-packages .venv && source .venv/bin/activate
          pip install -r src/moonyard/requirements-jazzy.txt "numpy<2" rosbags
          python -m colcon build
      - name: Score
        run: |
          source .venv/bin/activate && source install/setup.bash
          moonyard evaluate Navigate-v0 --stack src/stack/stack.yaml --engine mujoco \
              --suite validation --episodes 100 --min-success 0.7 --out score
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: score
          path: score
