package profile

func (p *Profile) checkSections(c checker) {
	if p.Base == nil {
		c.at("base").fail("is missing, so there is nothing to shield")
	}
}
