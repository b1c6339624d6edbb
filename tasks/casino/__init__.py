"""The casino task of Shahnazian, Shulver and Holroyd (2018)."""
