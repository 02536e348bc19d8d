# All that the build needs, without root: see docs/install.md.
name: foldgrid
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc>=16
  - gxx>=16
  - cmake>=4.4
  - ninja
  - pkg-config
  - openmpi
  - hdf5=*=nompi*
  - cli11
  - icu
  - libabseil
  - libboost-devel
  - libhwy
  - nlohmann_json
  - pugixml
  - tomlplusplus
  - xxhash
