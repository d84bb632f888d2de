<answer/>
