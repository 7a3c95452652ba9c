<?xml version='1.0' encoding='utf-8'?>
<testsuites tests="2" failures="0" errors="0">
  <testsuite name="straight on moonyard/Navigate-v0, suite validation (modified), in mujoco" tests="2" failures="0" errors="0">
    <testcase name="success rate" classname="moonyard.validation">
      <system-out>Success, with its 95% interval: 0.0% (0-79)
Episodes scored: 1
  collision: 1
Lost to errors, and not scored: 0</system-out>
    </testcase>
    <testcase name="every episode ran" classname="moonyard.validation" />
  </testsuite>
</testsuites>
