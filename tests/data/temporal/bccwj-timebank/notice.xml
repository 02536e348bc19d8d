<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE BCCWJ_TimeML SYSTEM "absent.dtd">
<BCCWJ_TimeML><TEXT>
<TIMEX3 functionInDocument="CREATION_TIME" type="DATE" value="2004-04-05" tid="t0" />
<mergedSample sampleID="PN1c_00003"><article><paragraph>
<sentence>図書館は本を<EVENT class="OCCURRENCE" eid="e1">貸し</EVENT>ている。</sentence>
</paragraph></article></mergedSample>
<MAKEINSTANCE eventID="e1" eiid="ei1" />
<TLINK timeID="t0" task="DCT" relTypeA="during" relTypeB="during" relTypeC="during" relatedToEventInstance="ei1" />
</TEXT></BCCWJ_TimeML>
