<?xml version="1.0" encoding="UTF-8"?>
<screen xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://moqui.org/xsd/xml-screen-3.xsd" default-menu-title="Job Detail" default-menu-index="1">
    <parameter name="jobName" required="true"/>
    <transition name="jobRunList">
        <default-response url="../../JobRuns/JobRunList"/>
    </transition>
    <transition name="jobRunDetail">
        <default-response url="../../JobRuns/JobRunDetail"/>
    </transition>
    <transition name="updateJob">
        <service-call name="update#moqui.service.job.ServiceJob"/>
        <default-response url="."/>
    </transition>
    <transition name="createJobParameter">
        <service-call name="create#moqui.service.job.ServiceJobParameter"/>
        <default-response url="."/>
    </transition>
    <transition name="updateJobParameter">
        <service-call name="update#moqui.service.job.ServiceJobParameter"/>
        <default-response url="."/>
    </transition>
    <transition name="deleteJobParameter">
        <service-call name="delete#moqui.service.job.ServiceJobParameter"/>
        <default-response url="."/>
    </transition>
    <transition name="createJobUser">
        <service-call name="create#moqui.service.job.ServiceJobUser"/>
        <default-response url="."/>
    </transition>
    <transition name="updateJobUser">
        <service-call name="update#moqui.service.job.ServiceJobUser"/>
        <default-response url="."/>
    </transition>
    <transition name="deleteJobUser">
        <service-call name="delete#moqui.service.job.ServiceJobUser"/>
        <default-response url="."/>
    </transition>
    <transition name="getUserList">
        <parameter name="term"/>
        <actions>
            <script>ec.web.sendJsonResponse(outList)</script>
        </actions>
        <default-response type="none"/>
    </transition>
    <transition name="runJob">
        <actions>
            <script>ec.service.job(jobName).run()</script>
        </actions>
        <default-response url="."/>
    </transition>
    <widgets/>
</screen>
