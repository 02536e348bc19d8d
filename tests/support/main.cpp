#define BOOST_TEST_MODULE foldgrid
#include <boost/test/unit_test.hpp>
