<?xml version='1.0'?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 1Gf stands for one core of the machine that simulates. Each rank has a link of its own. -->
<platform version="4.1">
  <zone id="cluster" routing="Full">
    <cluster id="fast" prefix="fast" suffix="" radical="0-1023" speed="1Gf" bw="5GBps" lat="1us"
             router_id="fast-switch"/>
    <cluster id="slow" prefix="slow" suffix="" radical="0-1023" speed="0.7Gf" bw="5GBps" lat="1us"
             router_id="slow-switch"/>
    <link id="between" bandwidth="5GBps" latency="0" sharing_policy="FATPIPE"/>
    <zoneRoute src="fast" dst="slow" gw_src="fast-switch" gw_dst="slow-switch">
      <link_ctn id="between"/>
    </zoneRoute>
  </zone>
</platform>
